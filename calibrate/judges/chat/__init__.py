"""Chat models behind the OpenAI and Anthropic SDKs."""
