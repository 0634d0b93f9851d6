from freedive.workers.compiling import compiled


def test_a_loop_runs_where_its_code_cannot_be_kept():
    made = {}
    exec(compile("def twice(x): return 2 * x", "<no folder>", "exec"), made)
    assert compiled()(made["twice"])(21) == 42
