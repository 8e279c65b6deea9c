# Runs a job of programs.py in mirtCAT:  Rscript run_mirtcat.R job.json results.json
suppressMessages(library(mirtCAT))
files <- commandArgs(trailingOnly = TRUE)
job <- jsonlite::read_json(files[1], simplifyVector = TRUE, simplifyDataFrame = FALSE)

build_model <- function(bank) {
  binary <- !bank$models %in% c("gpcm", "grm")
  unless <- function(values, absent) { values[absent] <- NA; values }
  slopes <- bank$slopes
  steps <- bank$intercepts
  colnames(slopes) <- paste0("a", seq_len(ncol(slopes)))
  colnames(steps) <- paste0("d", seq_len(ncol(steps)))
  steps[binary, ] <- NA
  parameters <- cbind(slopes, steps, d = unless(bank$intercepts[, 1], !binary),
                      g = unless(bank$lower, !binary), u = unless(bank$upper, !binary))
  types <- ifelse(binary, "4PL", ifelse(bank$models == "grm", "graded", "gpcm"))
  generate.mirt_object(parameters, types)
}

cpu <- function() sum(proc.time()[c("user.self", "sys.self")])

# The time leaves out mirtCAT's set-up, which a long run would spread over many tests.
give_tests <- function(model, options, n) {
  arguments <- c(list(mo = model, local_pattern = job$responses[seq_len(n), , drop = FALSE]), options)
  began <- cpu()
  do.call(mirtCAT, c(arguments, design_elements = TRUE))
  ready <- cpu()
  tests <- suppressWarnings(do.call(mirtCAT, arguments))
  seconds <- (cpu() - ready) - (ready - began)
  if (n == 1) tests <- list(tests)
  list(seconds = seconds, tests = lapply(seq_len(n), function(person) {
    items <- tests[[person]]$items_answered
    list(items = I(items - 1), answers = I(job$responses[person, items]),
         theta = I(as.vector(tests[[person]]$thetas)))
  }))
}

run <- function(options, model) {
  n <- nrow(job$responses)
  if (!is.null(job$seconds)) {
    # The first call loads code, which takes longer than many a test.
    give_tests(model, modifyList(options, list(design = list(max_items = 2))), 1)
    pilot <- give_tests(model, options, 1)$seconds
    n <- min(n, max(2, ceiling(job$seconds / max(pilot, 0.01))))
  }
  give_tests(model, options, n)
}

results <- lapply(job$runs, run, model = build_model(job$bank))
jsonlite::write_json(results, files[2], auto_unbox = TRUE, digits = NA)
