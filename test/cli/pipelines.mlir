// RUN: not pyopt %s -p 'any(cse,,sccp)' 2>&1 | filecheck %s --check-prefix=EMPTY
// EMPTY: '' does not refer to a registered pass or pass pipeline
// RUN: not pyopt %s -p 'any(func.func(cse)sccp)' 2>&1 | filecheck %s --check-prefix=COMMA
// COMMA: expected ',' after parsing pipeline
// RUN: not pyopt %s -p 'any(cse))' 2>&1 | filecheck %s --check-prefix=EXTRA
// EXTRA: encountered extra closing ')'
// RUN: not pyopt %s -p 'any(cse{)' 2>&1 | filecheck %s --check-prefix=BRACE
// BRACE: missing closing '}' while processing pass options
// RUN: not pyopt %s -p 'any(cse{deep=1})' 2>&1 | filecheck %s --check-prefix=OPTION
// OPTION: failed to add `cse` with options `deep=1`
