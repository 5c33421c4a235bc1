from driftvote.cli import main

main()
