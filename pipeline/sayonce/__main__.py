from sayonce.cli import main

main()
