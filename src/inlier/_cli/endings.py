"""Exit statuses, and the line that explains a failure."""

BAD_INPUT = 2
# What a shell reports for a process that SIGINT or SIGPIPE ended.
INTERRUPTED = 130
PIPE_CLOSED = 141


def error_line(message: str) -> str:
    return " ".join(["inlier: error:", *message.splitlines()])
