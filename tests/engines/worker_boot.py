"""Starts a Python worker for a task manager, as the `boot` program of Beam's images does.

It fetches the packages that the job was given, installs them, and becomes the worker. Unlike
Beam's, it installs a package only once, and from uv's cache, since there is no network.
"""

import argparse
import fcntl
import gzip
import hashlib
import importlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import grpc
from apache_beam.portability.api import (
    beam_artifact_api_pb2,
    beam_artifact_api_pb2_grpc,
    beam_provision_api_pb2,
    beam_provision_api_pb2_grpc,
    beam_runner_api_pb2,
)
from apache_beam.runners.worker import sdk_worker_main
from google.protobuf import json_format

# Holds the digest of the package that was installed last.
INSTALLED = Path(sys.prefix) / "installed-package"


def job_at(endpoint, caller):
    service = beam_provision_api_pb2_grpc.ProvisionServiceStub(grpc.insecure_channel(endpoint))
    request = beam_provision_api_pb2.GetProvisionInfoRequest()
    return service.GetProvisionInfo(request, metadata=caller).info


def packages_of(job, caller):
    channel = grpc.insecure_channel(job.artifact_endpoint.url)
    store = beam_artifact_api_pb2_grpc.ArtifactRetrievalServiceStub(channel)
    for artifact in job.dependencies:
        role = beam_runner_api_pb2.ArtifactStagingToRolePayload.FromString(artifact.role_payload)
        if (name := role.staged_name).endswith(".tar.gz"):
            request = beam_artifact_api_pb2.GetArtifactRequest(artifact=artifact)
            yield name, b"".join(part.data for part in store.GetArtifact(request, metadata=caller))


def install(name, content):
    digest = hashlib.sha256(gzip.decompress(content)).hexdigest()
    with INSTALLED.open("a+") as record, tempfile.TemporaryDirectory() as folder:
        fcntl.flock(record, fcntl.LOCK_EX)  # The task managers share this Python.
        if INSTALLED.read_text() != digest:
            package = Path(folder, name)
            package.write_bytes(content)
            options = ["--offline", "--no-build-isolation", "--python", sys.executable]
            subprocess.run([os.environ["UV"], "pip", "install", *options, package], check=True)
            INSTALLED.write_text(digest)
    importlib.invalidate_caches()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--id")
    parser.add_argument("--provision_endpoint")
    given, _ = parser.parse_known_args()
    caller = [("worker_id", given.id)]
    job = job_at(given.provision_endpoint, caller)
    for name, content in packages_of(job, caller):
        install(name, content)
    os.environ |= {
        "WORKER_ID": given.id,
        "PIPELINE_OPTIONS": json_format.MessageToJson(job.pipeline_options),
        "CONTROL_API_SERVICE_DESCRIPTOR": str(job.control_endpoint),
        "LOGGING_API_SERVICE_DESCRIPTOR": str(job.logging_endpoint),
        "RUNNER_CAPABILITIES": " ".join(job.runner_capabilities),
    }
    sdk_worker_main.main(sys.argv)


if __name__ == "__main__":
    main()
