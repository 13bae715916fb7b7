// The system calls that lead around mounts and namespaces, as a filter in classic BPF. A read-only mount does not stop
// `connect` on a Unix socket, and an abstract one has no file at all.

/** By `process.arch`. Both are little-endian. */
const ARCHITECTURES: Partial<Record<string, { id: number; socket: number; socketpair: number; keyring: number[] }>> = {
  x64: { id: 0xc000003e, socket: 41, socketpair: 53, keyring: [248, 249, 250] },
  arm64: { id: 0xc00000b7, socket: 198, socketpair: 199, keyring: [217, 218, 219] },
};
/** A ring opens sockets with no system call. */
const IO_URING_SETUP = 425;
const X32_CALLS = 0x40000000;

const [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK] = [1, 2, 10, 16];
const [SOCK_STREAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 5, 0xf];

/** Offsets in `struct seccomp_data`. */
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x35, 0x06];
const [ALLOW, EPERM, ENOSYS] = [0x7fff0000, 0x00050001, 0x00050026];

/** A jump skips that many instructions. */
type Instruction = [code: number, operand: number, ifTrue?: number, ifFalse?: number];

export const HAS_FILTER = ARCHITECTURES[process.arch] !== undefined;

export function systemCallFilter(allowsUnixSockets: boolean): Buffer {
  const { id, socket, socketpair, keyring } = ARCHITECTURES[process.arch]!;
  const when = (value: number, then: Instruction[]): Instruction[] => [[IF_EQUAL, value, 0, then.length], ...then];
  const allowOnly = (values: number[]): Instruction[] => [
    ...values.flatMap((value) => when(value, [[RETURN, ALLOW]])),
    [RETURN, EPERM],
  ];
  const families = [AF_INET, AF_INET6, AF_NETLINK, ...(allowsUnixSockets ? [AF_UNIX] : [])];
  const program: Instruction[] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, id, 1, 0],
    [RETURN, ENOSYS],
    [LOAD, NUMBER],
    [IF_AT_LEAST, X32_CALLS, 0, 1],
    [RETURN, ENOSYS],
    ...[IO_URING_SETUP, ...keyring].flatMap((call) => when(call, [[RETURN, ENOSYS]])),
    ...when(socket, [[LOAD, FIRST_ARGUMENT], ...allowOnly(families)]),
    // One of a pair of datagram sockets can send to any other.
    ...when(socketpair, [[LOAD, SECOND_ARGUMENT], [AND, SOCK_TYPE_MASK], ...allowOnly([SOCK_STREAM, SOCK_SEQPACKET])]),
    [RETURN, ALLOW],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, operand, ifTrue = 0, ifFalse = 0]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([ifTrue, ifFalse], index * 8 + 2);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  }
  return bytes;
}
