def exact(sample):
    return sample["answer"].startswith("Right")
