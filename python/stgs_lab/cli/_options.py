"""Flags that mean the same in every command."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[int | None, typer.Option(min=0, help="Repeats a run. Default: a fresh seed.")]
Threads = Annotated[int | None, typer.Option(min=1, help="Default: one for each core.")]
TimeLimit = Annotated[float, typer.Option(metavar="SECONDS", help="The most time to spend.")]
