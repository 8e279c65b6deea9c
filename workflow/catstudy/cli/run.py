"""`catstudy run`: Snakemake on the packaged workflow, from any folder."""

import contextlib
import json
import sys
from argparse import Namespace
from pathlib import Path

from snakemake.cli import args_to_api, parse_args, parse_config
from snakemake.utils import available_cpu_count

from catstudy.pipeline.config import read_config
from catstudy.pipeline.location import PROFILES, SNAKEFILE
from catstudy.study.file import StudyFile


def _with_packaged_profiles(flags: list[str]) -> list[str]:
    """`--profile slurm` means the packaged profile, unless there is such a folder here."""
    flags = [word for flag in flags for word in _split_profile(flag)]
    return [
        str(PROFILES / flag)
        if before == "--profile" and not Path(flag).exists() and (PROFILES / flag).is_dir()
        else flag
        for before, flag in zip(["", *flags], flags, strict=False)
    ]


def _split_profile(flag: str) -> list[str]:
    return flag.split("=", 1) if flag.startswith("--profile=") else [flag]


def run_studies(file: Path, flags: list[str]) -> None:
    file = file.absolute()
    own = ["--snakefile", str(SNAKEFILE), "--workflow-profile", str(PROFILES / "default")]
    parser, args = parse_args([*own, *_with_packaged_profiles(flags)])
    overrides = parse_config(args.config)
    args.config = [*(args.config or []), f"study_file={json.dumps(str(file), ensure_ascii=False)}"]
    if args.cores is None and args.jobs is None:
        args.cores = available_cpu_count()
    if not args_to_api(args, parser):
        sys.exit(1)
    if not args.dryrun:
        with contextlib.chdir(args.directory or "."):
            _name_reports(read_config(file, overrides), args.targets)


def _name_reports(studies: StudyFile, targets: list[str]) -> None:
    for name in studies.studies:
        report = studies.results / name / "report.html"
        if (name in targets or not targets or "all" in targets) and report.exists():
            print(f"Report: {report}")


def main(args: Namespace) -> None:
    run_studies(args.file, args.snakemake)
