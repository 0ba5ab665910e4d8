"""python -m tools.stand_in --port N"""

import argparse
import asyncio
import sys
from dataclasses import fields

from tools.stand_in.server import create_app, listening
from tools.stand_in.simulation import Simulation


async def serve(simulation: Simulation, port: int) -> None:
    async with listening(create_app(simulation), port) as url:
        print(f"Listening on {url}", flush=True)
        await asyncio.Event().wait()


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tools.stand_in",
        description="An OpenAI-compatible server whose replies have the right form and size, and no meaning.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    parser.add_argument("--port", type=int, default=8000, help="the loopback port; 0 takes any that is free")
    for field in fields(Simulation):
        flag = f"--{field.name.replace('_', '-')}"
        parser.add_argument(flag, type=float, default=field.default, metavar="X", help=field.metadata["help"])
    options = vars(parser.parse_args())
    port = options.pop("port")
    try:
        asyncio.run(serve(Simulation(**options), port))
    except (OSError, OverflowError) as error:
        sys.exit(f"Cannot listen on port {port}: {error}. Choose another, or 0 for any that is free.")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
