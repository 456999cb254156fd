from kernelgate_cli.main import main

main()
