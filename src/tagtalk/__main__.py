from tagtalk.cli import main

main()
