from enforcer.cli.entry import main

main()
