from catstudy.cli.main import main

main()
