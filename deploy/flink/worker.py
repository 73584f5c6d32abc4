#!/usr/bin/env python
"""Stands in for the `boot` program of Beam's images: fetches the job's options, and becomes a worker."""

import argparse
import contextlib
import logging
import os

import grpc
from google.protobuf import json_format


def main() -> None:
    # With any handler on the root logger, Beam stays quiet.
    logging.getLogger().addHandler(logging.NullHandler())
    from apache_beam.portability.api import beam_provision_api_pb2, beam_provision_api_pb2_grpc
    from apache_beam.runners.worker import sdk_worker_main

    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("id", "provision_endpoint", "control_endpoint", "logging_endpoint", "artifact_endpoint"):
        parser.add_argument(f"--{name}", required=True)
    given = parser.parse_args()
    with grpc.insecure_channel(given.provision_endpoint) as channel:
        ask = beam_provision_api_pb2_grpc.ProvisionServiceStub(channel).GetProvisionInfo
        job = ask(beam_provision_api_pb2.GetProvisionInfoRequest(), metadata=[("worker_id", given.id)]).info
    os.environ.update(
        WORKER_ID=given.id,
        PIPELINE_OPTIONS=json_format.MessageToJson(job.pipeline_options),
        CONTROL_API_SERVICE_DESCRIPTOR=f'url: "{given.control_endpoint}"',
    )
    # Beam would print the traceback of each failed bundle, which it also sends to the launcher.
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stderr(nowhere):
        sdk_worker_main.main([])


if __name__ == "__main__":
    main()
