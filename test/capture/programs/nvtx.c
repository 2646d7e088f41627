// Names its work with NVTX. Each fill's size tells the test which one it is.
#include "common.h"
#include <nvtx3/nvToolsExt.h>
#include <nvtx3/nvToolsExtOpenCL.h>
#include <pthread.h>
#include <sys/syscall.h>

static cl_command_queue queue;
static cl_mem buffer;
static nvtxRangeId_t handed_over;

static void fill(int words) { CHECK(clEnqueueFillBuffer(queue, buffer, &words, 4, 0, 4 * words, 0, NULL, NULL)); }

static void *helper(void *unused) {
  nvtxNameOsThreadA(syscall(SYS_gettid), "helper");
  fill(3);
  nvtxRangePushW(L"größe 🙂");
  fill(4);
  nvtxRangePop();
  nvtxRangeEnd(handed_over);
  return unused;
}

static nvtxEventAttributes_t registered(nvtxDomainHandle_t domain, const char *text) {
  return (nvtxEventAttributes_t){.version = NVTX_VERSION,
                                 .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                 .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                 .message.registered = nvtxDomainRegisterStringA(domain, text)};
}

static void count_to(int steps) {
  for (int step = 0; step < steps; step++) {
    char name[32];
    sprintf(name, "step %d", step);
    nvtxRangePushA(name);
    if (step % 100 == 0) fill(1);
    nvtxRangePushA("inner");
    if (step % 100 == 0) fill(2);
    nvtxRangePop();
    nvtxRangePop();
  }
}

int main(int count, char **arguments) {
  nvtxRangePushA("opening");
  open_device();
  queue = new_queue(0);
  buffer = new_buffer(0, 4096);
  nvtxNameClCommandQueueA(queue, "fills");
  nvtxRangePop();
  if (count > 1) return count_to(atoi(arguments[1])), clFinish(queue);

  fill(1);
  printf("%d", nvtxRangePushA("step"));
  handed_over = nvtxRangeStartA("handed over");
  fill(2);
  pthread_t thread;
  pthread_create(&thread, NULL, helper, NULL);
  pthread_join(thread, NULL);
  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t step = registered(domain, "step");
  printf(" %d", nvtxDomainRangePushEx(domain, &step));
  fill(5);
  printf(" %d", nvtxRangePop());
  printf(" %d\n", nvtxRangePop());
  fill(6);
  nvtxDomainRangePop(nvtxDomainCreateW(L"solver"));
  nvtxMarkA("halfway");
  fill(7);
  nvtxRangePushA("step");
  fill(8);
  nvtxRangePop();
  nvtxRangePushA("never closed");
  fill(9);
  return clFinish(queue);
}
