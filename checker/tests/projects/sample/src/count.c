int count(void) {
  const int class = 32;  // This is no C++.
  return class;
}
