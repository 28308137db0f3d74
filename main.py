"""Backwall's entry point. Child processes import this again, so it imports nothing until called."""


def main() -> None:
    from app.cli import run

    run()


if __name__ == "__main__":
    main()
