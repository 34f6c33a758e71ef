"""What follows bufferization: where buffers are allocated, how functions return them, and who frees them."""
