"""grader serve, worker and demo, which keep running; and migrate and health, which go with them."""

from typing import Annotated

import typer

from grader.refusal import Refusal

commands = typer.Typer()

Port = Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")]


@commands.command()
def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1", port: Port = 8000
) -> None:
    """Run the site. Without GRADER_BROKER_URL it also grades."""
    from grader.jobs.readiness import require_sandbox
    from grader.logs import start_logging
    from grader.settings import read_settings
    from grader.store.database import open_database
    from grader.web import server
    from grader.web.app import create_app

    start_logging(settings := read_settings())
    database = open_database(settings)
    require_sandbox(database, settings)
    listener = server.listen(host, port)
    print(f"Grader is at {server.address(listener)}, with its data in {database.url}", flush=True)
    server.run(create_app(database, settings.listening_at(server.address(listener))), listener)


@commands.command()
def worker() -> None:
    """Grade for a site that has a broker. It reads GRADER_BROKER_URL and GRADER_WORKERS."""
    from grader.jobs.celery_worker import run_worker
    from grader.jobs.readiness import require_sandbox
    from grader.logs import start_logging
    from grader.settings import read_settings
    from grader.store.database import open_database

    start_logging(settings := read_settings())
    if not settings.broker_url:
        raise Refusal("Set GRADER_BROKER_URL to a Redis URL. Without one, `grader serve` grades by itself.")
    database = open_database(settings)
    require_sandbox(database, settings)
    database.close()  # no connection may cross the fork
    print(f"Grading for {database.url}, {settings.workers} at a time", flush=True)
    raise typer.Exit(run_worker(settings, settings.broker_url))


@commands.command()
def demo(port: Port = 8000) -> None:
    """Serve an invented class on this machine only. Nothing is kept, and no real database is touched."""
    from pathlib import Path
    from tempfile import TemporaryDirectory

    from grader.demo.term import populate
    from grader.jobs.readiness import require_sandbox, secret_paths
    from grader.judge.judge import Judge
    from grader.logs import start_logging
    from grader.settings import Settings
    from grader.store.database import open_database
    from grader.web import server
    from grader.web.app import create_app
    from grader.web.pages.demo import add_demo

    listener = server.listen("127.0.0.1", port)
    with TemporaryDirectory(prefix="grader-demo-") as folder:
        settings = Settings(
            data_dir=Path(folder),
            database_url=None,
            broker_url=None,
            workers=2,
            log_level="warning",
            site_url=server.address(listener),
            smtp_url=None,
        )
        start_logging(settings)
        database = open_database(settings)
        require_sandbox(database, settings)
        print("Grading the class's uploads…", flush=True)
        with Judge(protected=secret_paths(database, settings)) as judge, database.writing() as db:
            populate(db, judge)
        app = create_app(database, settings)
        add_demo(app)
        print(f"The demo is at {server.address(listener)} (Ctrl-C ends it)", flush=True)
        print(f"Other commands can work on it with GRADER_DATA_DIR={folder}", flush=True)
        server.run(app, listener)


@commands.command()
def migrate() -> None:
    """Bring the database's tables up to date, and do nothing else."""
    from grader.settings import read_settings
    from grader.store.database import open_database

    print(f"The tables of {open_database(read_settings()).url} are up to date.")


@commands.command()
def health() -> None:
    """Check that this host can grade. Exits with 0 if a grading process reaches the database, else 1."""
    import socket

    from sqlalchemy.exc import DBAPIError

    from grader.jobs.presence import live_workers
    from grader.settings import read_settings
    from grader.store.database import Database

    database = Database(read_settings())
    try:
        with database.reading() as db:
            here = [one for one in live_workers(db) if one.name.startswith(f"{socket.gethostname()}:")]
    except DBAPIError:
        print(f"The database at {database.url} cannot be used; `grader doctor` says why.")
        raise typer.Exit(1) from None
    print(f"Grading processes on this host: {len(here)}")
    raise typer.Exit(0 if here else 1)
