"""`textmill kubeflow compile` and `textmill kubeflow submit`."""

import os
from argparse import Namespace
from pathlib import Path

import yaml

from ..kubeflow import job, targets, verdict
from ..modules import atomic
from ..modules.errors import InputError, RunFailed
from ..modules.terminal import chatter_to, printable, say
from .main import DONE, REJECTED
from .options import config_from


def compile_(options: Namespace) -> None:
    config, output = config_from(options), Path(options.output)
    targets.check(config, options.image, options.target)
    job.check_name(output)
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {output.parent} to write {output.name} in.")
    if output.exists() and not job.is_compiled(output):
        raise InputError(
            f"{output} is no compiled pipeline, and would be lost. Name another output."
        )
    with chatter_to(Path(os.devnull)):
        from ..kubeflow.spec import compile_pipeline

        documents = compile_pipeline(config, options.image, options.target)
    atomic.write_text(output, yaml.safe_dump_all(documents))
    print(printable(f"Wrote {output}. Its steps read and push in {config.kubeflow.folder}."))


def submit(options: Namespace) -> int:
    chosen = job.read_job(Path(options.file), options.param or ())
    schedule = None if options.cron is None else job.cron(options.cron)
    token = options.token_file and _token(Path(options.token_file))
    from ..kubeflow.server import Server

    server = Server(options.host, options.namespace, token)
    if schedule:
        recurring = server.schedule(chosen, schedule, options.service_account)
        print(printable(server.schedule_page(recurring)))
        return DONE
    run = server.start(chosen, options.service_account)
    print(printable(server.run_page(run)), flush=True)
    if not options.wait:
        return DONE
    say("Waiting. The run goes on if this command is stopped.")
    state, failed = server.wait(run)
    if verdict.TASK in failed:
        say("The gate rejected the model. The Report task's visualizations say why.")
        return REJECTED
    if state != "SUCCEEDED":
        raise RunFailed(f"The run ended as {state}. Its page has each task's log.")
    say("The run succeeded.")
    return DONE


def _token(file: Path) -> str:
    try:
        words = file.read_text(errors="replace").split()
    except OSError as error:
        raise InputError(f"Cannot read the token in {file}: {error.strerror}.") from error
    if len(words) != 1 or not words[0].isascii():
        raise InputError(f"{file} must hold one token and nothing else.")
    return words[0]
