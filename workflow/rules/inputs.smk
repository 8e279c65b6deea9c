rule make_bank:
    """Read or generate an item bank."""
    input:
        needs("banks"),
    output:
        CACHE.path("banks/{digest}"),
    log:
        CACHE.log("banks/{digest}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **describe("banks", "make_bank.py"),
    message:
        "Making {params.label}"
    shell:
        "{params.command} {threads} 2>&1 | tee {log:q} >&2"


rule make_abilities:
    """Read or draw true abilities."""
    input:
        needs("abilities"),
    output:
        CACHE.path("abilities/{digest}"),
    log:
        CACHE.log("abilities/{digest}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **describe("abilities", "make_abilities.py"),
    message:
        "Making {params.label}"
    shell:
        "{params.command} {threads} 2>&1 | tee {log:q} >&2"


rule read_responses:
    """Read recorded answers."""
    input:
        needs("responses"),
    output:
        CACHE.path("responses/{digest}"),
    log:
        CACHE.log("responses/{digest}"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **describe("responses", "read_responses.py"),
    message:
        "Reading {params.label}"
    shell:
        "{params.command} {threads} 2>&1 | tee {log:q} >&2"
