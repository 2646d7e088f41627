# Calls OpenCL through ctypes, which releases the GIL. Each fill's size is four times the line that it came from.
import ctypes as c, sys, threading, time

cl = c.CDLL('libOpenCL.so.1')
for name in 'clCreateContext', 'clCreateCommandQueue', 'clCreateBuffer':
    getattr(cl, name).restype = c.c_void_p
platform, device, size = c.c_void_p(), c.c_void_p(), c.c_size_t
cl.clGetPlatformIDs(1, c.byref(platform), None)
cl.clGetDeviceIDs(platform, size(0xFFFFFFFF), 1, c.byref(device), None)
context = c.c_void_p(cl.clCreateContext(None, 1, c.byref(device), None, None, None))
queue = c.c_void_p(cl.clCreateCommandQueue(context, device, size(0), None))
buffer = c.c_void_p(cl.clCreateBuffer(context, size(1), size(4096), None, None))

library = '''
def fill():
    line = sys._getframe(1).f_lineno
    assert cl.clEnqueueFillBuffer(queue, buffer, b'1234', size(4), size(0), size(4 * line), 0, None, None) == 0
'''
exec(compile(library, '/env/site-packages/filler.py', 'exec'))


def größe():
    fill()
    yield
    fill()


def worker():
    fill()


def forever():
    while True:
        cl.clFlush(queue)
        cl.clRetainMemObject(buffer)


if __name__ == '__main__':
    for _ in range(2):
        fill()
        list(größe())
    thread = threading.Thread(target=worker)
    thread.start()
    thread.join()
    # Each of these is freed before the next is made, often at the same address.
    for cell in range(3):
        exec(compile('fill()', '<python-input-%d>' % cell, 'exec'))
    cl.clFinish(queue)
    threading.Thread(target=forever, daemon=True).start()
    time.sleep(0.01)
