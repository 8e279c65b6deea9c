"""`catstudy clean`: frees the cache of what no study uses any more."""

from argparse import Namespace

from catstudy.jobs.cache import Cache
from catstudy.pipeline.clean import unused_files
from catstudy.pipeline.config import read_config
from catstudy.pipeline.location import PAPERS
from catstudy.pipeline.plan import Plan
from catstudy.pipeline.versions import job_versions


def main(args: Namespace) -> None:
    file = (args.file or PAPERS).absolute()
    studies = read_config(file, {"results": args.results})
    cache = Cache(studies.results)
    if not cache.folder.is_dir():
        print(f"{cache.results} holds no cache.")
        return
    cache.lock()
    plans = [Plan(studies.studies, job_versions(conda)) for conda in (False, True)]
    paths = unused_files(cache, file, (key for plan in plans for key in plan.jobs))
    cells = sum(path == cache.path(f"cells/{path.name.partition('.')[0]}") for path in paths)
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    if not args.dry_run:
        for path in paths:
            path.unlink()
    verb = "Would remove" if args.dry_run else "Removed"
    print(f"{verb} {cells:,} unused cell(s): {len(paths):,} files, {megabytes:,.1f} MB.")
