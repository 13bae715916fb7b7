/* Wine has no PowerShell. This stand-in prints what the runtime asks it for: each process, its parent and its start. */
typedef struct {
  unsigned size, usage, pid;
  void *heap;
  unsigned module, threads, parent, priority, flags;
  char name[260];
} Entry;

enum { SNAP_PROCESSES = 2, QUERY_LIMITED_INFORMATION = 0x1000 };

void *CreateToolhelp32Snapshot(unsigned, unsigned);
int Process32First(void *, Entry *);
int Process32Next(void *, Entry *);
void *OpenProcess(unsigned, int, unsigned);
int GetProcessTimes(void *, long long *, long long *, long long *, long long *);
int printf(const char *, ...);
void exit(int);

void start(void) {
  Entry entry = {sizeof entry};
  void *all = CreateToolhelp32Snapshot(SNAP_PROCESSES, 0);
  for (int more = Process32First(all, &entry); more; more = Process32Next(all, &entry)) {
    long long created, unused;
    if (GetProcessTimes(OpenProcess(QUERY_LIMITED_INFORMATION, 0, entry.pid), &created, &unused, &unused, &unused))
      printf("%u %u %I64d\n", entry.pid, entry.parent, created);
  }
  exit(0);
}
