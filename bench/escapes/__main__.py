from escapes.cli.main import main

main()
