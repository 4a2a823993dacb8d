import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.text.error_lines import error_lines, outer_lines, signature
from tests.support.transcripts import Transcript

PANGO = "ImportError: libpango-1.0.so.0: cannot open shared object file: No such file or directory"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("./cart.go:12:3: undefined: Limit", "vet: internal/shop/basket.go:977:41: undefined: Limit"),
        (f"E   {PANGO}", f"FAILED tests/test_pdf.py::test_a4 - {PANGO}"),
        ("dial tcp 127.0.0.1:5432: connection refused", "dial tcp [::1]:6543: connection refused"),
        ("dial tcp db.internal:5432: connection refused", "dial tcp localhost:5432: connection refused"),
        (
            "2026-03-02T10:00:05Z ERROR pool is dry after 1.5s",
            "Tue Mar 3 09:12:00 ERROR pool is dry after 30ms",
        ),
        (
            "a.c:(.text+0x1a): undefined reference to `sqrt'",
            "b.c:(.text+0x9f): undefined reference to `sqrt'",
        ),
        ("panic: nil map at 0xc000123abc", "panic: nil map at 0x14000f00"),
        ("fatal: Unable to create '/a/.git/index.lock'", r"fatal: Unable to create 'C:\b\.git\index.lock'"),
        (
            "a.ts(3,9): error TS2304: Cannot find name 'x'",
            "src/b.ts:70:1 - error TS2304: Cannot find name 'x'",
        ),
    ],
)
def test_one_error_has_one_signature(one, other):
    assert signature(one) == signature(other) != ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("cart.go:12:3: undefined: Limit", "cart.go:12:3: undefined: Basket"),
        ("ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'toml'"),
        ("push: HTTP 413 from the server", "push: HTTP 502 from the server"),
        ("Error: Cannot find module './cart'", "Error: Cannot find module './user'"),
        ("No such file or directory: '/a/key.pem'", "No such file or directory: '/a/app.db'"),
    ],
)
def test_different_errors_differ(one, other):
    assert signature(one) != signature(other)


def test_totals_are_no_errors():
    assert not error_lines(
        "Exit code 1\nFAIL\tshop/cart\t0.2s\n== 1 failed, 3 passed ==\n"
        "make: *** [test] Error 2\nE   assert 1 == 2"
    )


@given(st.text(" \n:/\\.[]()'0aE-") | st.text())
def test_any_output_can_be_read(output):
    assert all(line in output for line in (error_lines(output) | outer_lines(output)).values())


@pytest.fixture
def session(projects):
    session = Transcript(projects).prompt("render invoices")
    session.command("pytest tests/test_pdf.py", f"Exit code 2\nE   {PANGO}", failed=True).command(
        "ls /usr/lib"
    )
    session.edit("Dockerfile", "RUN apt-get install libpango").command(
        "pytest tests/test_cart.py", "1 passed"
    )
    return session.command("pytest tests/test_pdf.py -x | tail", f"E   {PANGO}").command("docker build .")


def steps(hit):
    return [step.get("path") or step["command"] for step in hit["steps"]]


def test_the_steps_up_to_the_next_success(engram, session):
    session.save()
    engram("ingest")
    assert [hit["fixed"] for hit in engram.json("fix", PANGO)["hits"]] == [False]
    session.command("pytest", "9 passed").edit("later.py").save()
    engram("ingest")
    [hit] = engram.json("fix", "-", stdin=f'Traceback:\n  File "/srv/a.py", line 9\nweb_1 | {PANGO}')["hits"]
    assert steps(hit) == [
        "Dockerfile",
        "pytest tests/test_cart.py",
        "pytest tests/test_pdf.py -x | tail",
        "docker build .",
        "pytest",
    ]
    assert "+RUN apt-get install libpango" in engram("fix", "libpango").out
    assert not engram.json("fix", PANGO.replace("pango", "cairo"))["hits"]


def test_a_test_that_fails_for_another_reason_is_another_error(engram, projects):
    failed = "--- FAIL: TestCart (0.01s)\n    cart_test.go:9: "
    Transcript(projects).prompt("test").command("go test", failed + "basket is empty", failed=True).save()
    engram("ingest")
    assert engram.json("fix", stdin=failed + "basket is empty")["total"] == 1
    assert engram.json("fix", stdin=failed + "price is negative")["total"] == 0


def test_errors_and_fixes_are_in_the_graph(engram, memory, session):
    session.command("pytest", "9 passed").save()
    engram("ingest")
    [[label, path]] = memory._graph.query(
        "MATCH (e:Fact {kind: 'error'})<-[:ABOUT]-(:Fact {kind: 'fix'})-[:ABOUT]->(f:File) "
        "RETURN e.label, f.path"
    )
    assert "libpango" in label
    assert path == "Dockerfile"


def test_a_decision_leads_to_its_commit_in_the_graph(engram, memory, projects):
    session = Transcript(projects).prompt(
        "Use SQLite instead of Redis for the queue, because one process is enough"
    )
    session.edit("queue.py").commit("Keep the queue in SQLite").save()
    led_to = "MATCH (:Decision)-[:LED_TO]->(o:Outcome {kind: 'commit'}) RETURN o.id"
    cypher = "MATCH (c:Fact {id: $id})-[:ABOUT]->(f:File) RETURN c.key, f.path"
    for _ in range(2):
        engram("ingest")
        [[outcome]] = memory._graph.query_links(led_to)
        assert memory._graph.query(cypher, id=outcome) == [["4f2a9c1", "queue.py"]]
        session.prompt("thanks").save()


def test_only_compiling_the_tests_is_no_fix(engram, projects):
    session = (
        Transcript(projects).prompt("test").command("cargo test", "error: the port is taken", failed=True)
    )
    session.command("cargo test --no-run").save()
    engram("ingest")
    assert [hit["fixed"] for hit in engram.json("fix", "the port is taken")["hits"]] == [False]


@pytest.mark.parametrize(
    ("output", "cause", "other"),
    [
        ("A.java:3: error: cannot find symbol\n  symbol:   class {}", "Cart", "User"),
        ("[ERROR] /w/A.java:[3,8] cannot find symbol\n[ERROR]   symbol:   class {}", "Cart", "User"),
        ("thread 'main' panicked at src/a.rs:4:5:\n{}", "attempt to divide by zero", "capacity overflow"),
        ("Failure/Error: pay\n NoMethodError:\n  undefined method `{}' for nil", "total", "name"),
        ("undefined reference to `{}'\ncollect2: error: ld returned 1 exit status", "sqrt", "curl_init"),
        (
            "error: subprocess-exited-with-error\nError: {} not found.\nnote: This error is not pip's",
            "pg",
            "cc",
        ),
        ("** (KeyError) key :{} not found\n    (shop 0.1.0) lib/a.ex:4: Cart.total/1", "price", "name"),
    ],
)
def test_the_lines_around_a_cause_do_not_match_another_cause(engram, projects, output, cause, other):
    Transcript(projects).prompt("build").command("make", output.format(cause), failed=True).save()
    engram("ingest")
    assert engram.json("fix", stdin=output.format(cause))["total"] == 1
    assert engram.json("fix", stdin=output.format(other))["total"] == 0


@pytest.mark.parametrize(
    "verdict",
    ["[INFO] BUILD FAILURE", "BUILD FAILED in 3s", "4 examples, 1 failure", "make: *** [all] Error 1"],
)
def test_a_failure_that_a_pipe_hid_is_no_fix(engram, projects, verdict):
    session = Transcript(projects).prompt("build").command("make", "the port is taken", failed=True)
    session.command("make | tail -1", verdict).save()
    engram("ingest")
    assert [hit["fixed"] for hit in engram.json("fix", "the port is taken")["hits"]] == [False]
