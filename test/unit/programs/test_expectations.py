"""--verify-diagnostics. These are not lit tests, since the comments under test would be their own."""

import pytest

BAD = "func.func @public()"


@pytest.mark.parametrize(
    "text",
    [
        f"{BAD} // expected-error {{{{public visibility}}}}",
        f"// expected-error@+2 {{{{public}}}}\n\n{BAD}",
        f"{BAD}\n// expected-error @-1 {{{{public}}}}",
        f"{BAD}\n// expected-error @above {{{{public}}}}",
        f"// expected-error-re @below {{{{'func.{{{{[a-z]+}}}}' op symbol}}}}\n{BAD}",
        '"func.return"() : () -> () loc(unknown) // expected-error @unknown {{expects parent op}}',
    ],
)
def test_each_form_matches(run, text):
    assert run("pyopt", "--verify-diagnostics", input=text).returncode == 0


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (BAD, "unexpected error: 'func.func' op symbol declaration"),
        ("// expected-warning {{never}}", 'expected warning "never" was not produced'),
        (f"{BAD} // expected-remark {{{{public}}}}", "'error' diagnostic emitted when expecting a 'remark'"),
        ("// expected-error-re {{a {{(}} b}}", "invalid regex"),
    ],
)
def test_a_mismatch_fails(run, text, complaint):
    done = run("pyopt", "--verify-diagnostics", input=text)
    assert done.returncode == 1
    assert complaint in done.stderr


def test_only_expected_ignores_the_rest(run):
    assert run("pyopt", "--verify-diagnostics=only-expected", input=BAD).returncode == 0


def test_hints_are_not_counted(run):
    assert run("pyopt", "--verify-diagnostics", input="arith.mull // expected-error {{is unknown}}").returncode == 0
