from detector.cli import main

main(prog_name="detector")
