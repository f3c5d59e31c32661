"""For those who maintain the course: running, storing and driving the lessons."""
