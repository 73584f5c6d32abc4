import ipaddress
import re

import psutil
import pytest

from job_server import MATCH, on_job_server, tables_in, tables_of_local_run, wait_for

pytestmark = pytest.mark.flink


def is_loopback(address):
    address = ipaddress.ip_address(address)
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def test_the_tables_equal_a_local_runs_though_a_worker_is_killed(tmp_path):
    expected = tables_of_local_run(MATCH, tmp_path / "local")
    assert expected["matches"]

    def workers():
        return [int(pid) for pid in re.findall(r"worker, process (\d+)", (tmp_path / "stderr").read_text())]

    with on_job_server([*MATCH, "-o", "out"], tmp_path) as script:
        wait_for(lambda: list(tmp_path.glob("out/.keymatch-work/*.json")), script)
        processes = [script, *script.children(recursive=True)]
        sockets = [one for process in processes for one in process.net_connections() if one.status == "LISTEN"]
        assert not (tmp_path / "out/run.json").exists()
        psutil.Process(workers()[0]).kill()
        assert script.wait(600) == 0, (tmp_path / "stderr").read_text()

    assert tables_in(tmp_path / "out") == expected
    assert not (tmp_path / "out/.keymatch-work").exists()
    assert sockets and all(is_loopback(one.laddr.ip) for one in sockets)
    assert len(workers()) > 2
    assert not any(map(psutil.pid_exists, [*workers(), *(process.pid for process in processes)]))


def test_bad_input_on_a_worker_ends_in_one_line_and_its_exit_code(tmp_path):
    with on_job_server([*MATCH[:2], "missing.jsonl", "-o", "out"], tmp_path) as script:
        assert script.wait(600) == 3
    assert re.search(r"^keymatch: error: .*missing.jsonl[^\[]*$", (tmp_path / "stderr").read_text(), re.MULTILINE)
    assert not (tmp_path / "out").exists()
