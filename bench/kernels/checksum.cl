// Adler's checksum, with runs of equal bytes counted on the way.
unsigned checksum(__global const unsigned char* bytes, long count, __global int* runs) {
  unsigned low = 1, high = 0;
  for (long i = 0; i < count; ++i) {
    low = (low + bytes[i]) % 65521;
    high = (high + low) % 65521;
    if (i > 0 && bytes[i] == bytes[i - 1]) ++runs[bytes[i]];
  }
  return high << 16 | low;
}
