# usage: Rscript monomds.R MATRIX DIMENSIONS STARTS OUT. Prints the CPU seconds of the fits alone.
suppressMessages(library(vegan))
arguments <- commandArgs(trailingOnly = TRUE)
dissimilarities <- as.dist(as.matrix(read.table(arguments[1], na.strings = "nan")))
set.seed(0)
best <- NULL
spent <- system.time(for (start in seq_len(as.integer(arguments[3]))) {
  # The default stopping rules, without the rescaling and rotation that only the winner would need.
  fit <- monoMDS(dissimilarities, k = as.integer(arguments[2]), scaling = FALSE, pc = FALSE)
  if (is.null(best) || fit$stress < best$stress) best <- fit
}, gcFirst = FALSE)
write.table(best$points, arguments[4], row.names = FALSE, col.names = FALSE)
cat(spent[["user.self"]] + spent[["sys.self"]])
