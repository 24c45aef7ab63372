# Read by `detector submit`; TIRA itself reads no such file.
default: pan24

tasks:
  pan24:
    task: generative-ai-authorship-verification-panclef-2024
    dataset: pan24-generative-authorship-smoke-20240411_0-training
    cases: pairs
    command: &command detector predict $inputDataset/dataset.jsonl $outputDir
    build_args: &build_args
      TORCH: cu126  # The build that runs on both of TIRA's cards, the GTX 1080 and the A100.

  pan25:
    task: generative-ai-authorship-verification-panclef-2025
    dataset: pan25-generative-ai-detection-smoke-test-20250428-training
    cases: texts
    command: *command
    build_args: *build_args

  pan26:
    task: generative-ai-authorship-verification-panclef-2026
    dataset: pan26-generative-ai-detection-smoke-test-20260330-training
    cases: texts
    command: *command
    build_args: *build_args
