from acierto._cli import main

main()
