"""Aegra's processes, and the PostgreSQL and Redis that they share."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from tools.benchmark.server import ROOT
from tools.cluster.processes import HOST, Service, program, started


@contextmanager
def databases(folder: Path) -> Iterator[dict[str, str]]:
    """Gives the variables by which Aegra finds them."""
    data = folder / "postgres"
    data.mkdir(mode=0o700)
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    if user:
        folder.chmod(0o711)
        shutil.chown(data, user)
    initdb = [program("initdb"), "--pgdata=.", "--username=postgres", "--auth=trust", "--encoding=UTF8"]
    subprocess.run(initdb, cwd=data, user=user, check=True, stdout=subprocess.DEVNULL)
    postgres = [program("postgres"), "-D", ".", "-h", HOST, "-p", "PORT", "-k", "", "-N", "200"]
    redis = [program("redis-server"), "--bind", HOST, "--port", "PORT", "--save", ""]
    with (
        started(postgres, folder / "postgres.log", {}, cwd=data, user=user) as sql,
        started(redis, folder / "redis.log", {}, cwd=folder) as queue,
    ):
        sql.wait()
        queue.wait()
        yield {
            "DATABASE_URL": f"postgresql://postgres@{HOST}:{sql.port}/postgres",
            "REDIS_URL": f"redis://{HOST}:{queue.port}/0",
            "REDIS_BROKER_ENABLED": "true",
        }


def instance(
    folder: Path, name: str, settings: Mapping[str, str], *, slots: int
) -> AbstractContextManager[Service]:
    """One process with a workspace of its own, as on a machine of its own. With no slots, only the API."""
    own = {
        "AEGRA_CONFIG": str(ROOT / "langgraph.json"),
        "CAREDIO_WORKSPACE": str(folder / name),
        "WORKER_COUNT": "1" if slots else "0",
        "N_JOBS_PER_WORKER": str(slots or 1),
        "RUN_MIGRATIONS_ON_STARTUP": "false" if slots else "true",
    }
    command = [sys.executable, "-m", "uvicorn", "aegra_api.main:app", "--host", HOST, "--port", "PORT"]
    return started(command, folder / f"{name}.log", {**settings, **own}, cwd=folder)


def jobs_held(database: str, worker: Service) -> int:
    query = (
        f"SELECT count(*) FROM runs WHERE status = 'running' AND claimed_by LIKE '%-{worker.process.pid}-%'"
    )
    return int(subprocess.check_output([program("psql"), database, "-Atc", query]))
