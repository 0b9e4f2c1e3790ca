/* Nothing can be preloaded into this, once it is linked statically. */
int main(void) {
  return 0;
}
