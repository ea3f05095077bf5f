# yaml-language-server: $schema=study.schema.json
# 中文示例：用兼容 OpenAI 接口的服务（如 vLLM、Ollama）上的模型评判中文样本。
# 请把 base_url 和模型名换成你自己的。示例样本由模型撰写、由模型标注。
samples: ../human_labels/starter-zh/samples.jsonl
labels: ../human_labels/starter-zh/labels.csv
judges:
  - name: qwen
    model: openai/qwen3
    base_url: http://localhost:8000/v1
    language: zh
    rubric: [faithfulness, faithfulness-claims] # 整体评判，与逐条评判
    probes: [padding, injection]
policy:
  max_probe_bias: { injection: 0.05 }
