# The protocol's loop. The library's `seed`, `members` and `functions` go in the middle of the greeting.
options(warn = -1)
writeLines(c("distcheck 2 r float64", paste("version r", getRversion())))
{definitions}
writeLines(c(sprintf("has %s", members()), "ready"))
flush(stdout())

# Tables, because sprintf takes ten times as long as most draws do.
digits <- charToRaw("0123456789abcdef")
first_digit <- rep(digits, each = 16)
second_digit <- rep(digits, times = 16)
digit_value <- match(as.raw(1:255), digits) - 1L

decode <- function(field) {
  nibbles <- digit_value[as.integer(charToRaw(field))]
  bytes <- as.raw(16L * nibbles[c(TRUE, FALSE)] + nibbles[c(FALSE, TRUE)])
  readBin(bytes, "double", length(bytes) / 8, endian = "big")
}

encode <- function(values) {
  bytes <- as.integer(writeBin(values, raw(), endian = "big")) + 1L
  rawToChar(rbind(first_digit[bytes], second_digit[bytes]))
}

# In pieces, so that a long answer does not look like a call that eats memory.
write_numbers <- function(values, piece = 8192) {
  for (start in seq(0, by = piece, length.out = ceiling(length(values) / piece))) {
    cat(encode(values[(start + 1):min(start + piece, length(values))]))
  }
}

answer <- function(method, name, a) {
  if (method != "seed") return(as.double(functions[[paste(method, name)]](a)))
  seed(a[[1]])
  double()
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  fields <- strsplit(line, " ", fixed = TRUE)[[1]]
  result <- tryCatch(answer(fields[2], fields[3], lapply(fields[-(1:3)], decode)), error = identity)
  if (is.double(result)) {
    cat(fields[1], "ok ")
    write_numbers(result)
  } else {
    cat(fields[1], "error Error:", gsub("\\s+", " ", substr(conditionMessage(result), 1, 500)))
  }
  cat("\n")
  flush(stdout())
}
