"""`catstudy reproduce`: the published studies."""

from argparse import Namespace

from catstudy.cli.run import run_studies
from catstudy.pipeline.location import BANK_DRAWS, PAPERS


def main(args: Namespace) -> None:
    run_studies(BANK_DRAWS if args.bank_draws else PAPERS, args.snakemake)
