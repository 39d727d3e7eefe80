import json
import re
from contextlib import closing
from types import SimpleNamespace

import httpx2
import psycopg
import pytest
import redis

from grader.course.catalog import find_assignment
from grader.demo.samples import sample
from grader.judge.suite import load_suite
from tests.server.classroom import copy_course
from tests.server.compose import CHECKOUT, Project, read_compose
from tests.server.stack import PASSWORD, Visitor, is_healthy


def test_every_service_is_confined_and_only_the_site_has_a_port(tmp_path):
    services = read_compose(tmp_path)
    for name, service in services.items():
        assert all(int(number) > 0 for number in service["user"].split(":"))
        assert service["cap_drop"] == ["ALL"]
        assert service["read_only"]
        assert service["security_opt"] == ["no-new-privileges:true"]
        assert not {"privileged", "cap_add", "pid", "devices", "container_name"} & service.keys()
        for mount in service["volumes"]:
            assert mount["type"] == "volume" or (mount["target"], mount["read_only"]) == ("/courses", True)
            assert mount["target"] != "/secrets" or mount.get("read_only") or name == "secrets"
        assert service["restart"] == "no" or service["healthcheck"]
    assert [(name, port["host_ip"]) for name, one in services.items() for port in one.get("ports", [])] == [
        ("web", "127.0.0.1")
    ]


def test_the_image_owns_each_volume_that_it_writes_to(tmp_path):
    dockerfile = (CHECKOUT / "Dockerfile").read_text()
    owned = re.search(r"install --directory --owner grader .*", dockerfile)[0].split()
    for service in read_compose(tmp_path).values():
        if "build" in service:
            assert f"USER {service['user']}\n" in dockerfile
            assert all(mount.get("read_only") or mount["target"] in owned for mount in service["volumes"])


def test_workers_on_other_hosts_need_a_private_address_to_be_named(tmp_path):
    with pytest.raises(ValueError, match="private network"):
        read_compose(tmp_path, "docker-compose.cluster.yml")
    main = read_compose(tmp_path, "docker-compose.cluster.yml", dotenv="GRADER_PRIVATE_ADDRESS=192.0.2.1")
    assert {port["host_ip"] for name in ("postgres", "redis") for port in main[name]["ports"]} == {
        "192.0.2.1"
    }
    remote = read_compose(tmp_path, dotenv="GRADER_MAIN_HOST=192.0.2.1\nGRADER_LOG_LEVEL=error")
    environment = remote["worker"]["environment"]
    assert all("192.0.2.1" in environment[f"GRADER_{name}_URL"] for name in ("DATABASE", "BROKER"))
    assert environment["GRADER_LOG_LEVEL"] == "error"


def test_the_files_own_commands_grade_an_upload_and_keep_it_over_a_restart(tmp_path):
    folder = copy_course(tmp_path / "courses")
    services = read_compose(tmp_path, dotenv="GRADER_WORKERS=1")
    with closing(Project(services | {"second-worker": services["worker"]})) as project:
        project.up("web")
        project.await_health("web")
        assert not is_healthy(project.url)
        assert not project.is_healthy("worker")
        secrets = {file.name: file.read_text().strip() for file in (project.root / "secrets").iterdir()}
        assert len(set(secrets.values())) == 3
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            psycopg.connect(f"postgresql://grader:guess@127.0.0.1:{project.ports['5432']}/grader")
        with pytest.raises(redis.AuthenticationError):
            redis.Redis("127.0.0.1", int(project.ports["6379"])).ping()

        opened = project.run("admin", "grader", "open", "/courses/assignments/rpz", text=True).stdout
        enrolled = project.run("admin", "grader", "enrol", "rpz", "novak", text=True).stdout
        link, password = re.search(r"sets a password at http://[^/]+(\S+)", enrolled)[1], PASSWORD
        course = "/courses/" + re.search(r"Opened (\S+)\.", opened)[1]
        student = Visitor(SimpleNamespace(url=project.url, course=course))
        assert student.post(link, data={"new": password}).status_code == 303
        form = {"username": "novak", "password": password}
        behind_proxy = Visitor(student.stack).post(
            "/sign-in", data=form, headers={"x-forwarded-proto": "https"}
        )
        assert "Secure" in behind_proxy.headers["set-cookie"]
        student.post("/sign-in", data=form)
        files = sample(load_suite(find_assignment(folder / "bayes")), "right")
        address = student.upload(files).headers["location"]
        assert "It is next in the queue." in student.get(address).text
        with student.stream("GET", f"{address}/events") as events:
            assert "data: It is next in the queue." in events.iter_lines()

        project.up("worker", "second-worker")
        assert "<h1>Passed</h1>" in student.get(student.finished(address)).text
        project.await_health("worker")
        assert student.get("/metrics", headers={"authorization": "Bearer guess"}).status_code == 403
        token = {"authorization": f"Bearer {secrets['metrics']}"}
        metrics = httpx2.get(f"{project.url}/metrics", headers=token, trust_env=False).text
        assert 'grader_verdicts_total{kind="upload",verdict="passed"} 1.0' in metrics
        assert project.run("admin", "grader", "backup", "-").stdout.startswith(b"\x1f\x8b")

        assert set(project.down().values()) == {0}
        assert not list(project.root.glob("*-tmp/grader-sandbox-*"))
        logs = "".join(map(project.log, project.services))
        assert not any(
            secret in logs for secret in (*secrets.values(), link, password, *student.cookies.values())
        )
        lines = [json.loads(line) for line in logs.splitlines() if line.startswith("{")]
        assert [line["verdict"] for line in lines if line["message"] == "Graded"] == ["passed"]
        assert ("POST", "/courses/{course}/assignments/{slug}", 303) in [
            (line["method"], line["route"], line["status"]) for line in lines if line["message"] == "Request"
        ]

        (project.root / "secrets/postgres").unlink()
        project.up("web")
        project.await_health("web")
        assert (project.root / "secrets/redis").read_text().strip() == secrets["redis"]
        assert "<h1>Passed</h1>" in student.get(address).text, project.log("web")
