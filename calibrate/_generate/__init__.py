"""Questions from documents, and their answers from the user's RAG system."""
