"""Markdown tables, a row at a time."""


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)
