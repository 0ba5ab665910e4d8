"""The graphs, ready for a langgraph.json. `CAREDIO_*` variables configure them."""

from caredio_graph.build.graph import create_builder
from caredio_graph.curate.graph import create_curator
from caredio_graph.integrations.chat import create_chat
from caredio_graph.optimize.graph import create_optimizer
from caredio_graph.review.graph import create_reviewer
from caredio_graph.score.graph import create_scorer
from caredio_graph.serving.guard import limited
from caredio_graph.serving.worker import create_worker

optimize = limited(create_optimizer())
# With a client's CAREDIO_SERVER in the same .env, a build would hold a slot while it waited for one.
build = limited(create_builder(server=""))
score = limited(create_scorer())
curate = limited(create_curator())
chat = limited(create_chat())
review = limited(create_reviewer())
worker = create_worker()
