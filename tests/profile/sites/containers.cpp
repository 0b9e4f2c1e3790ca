// Holds memory through operator new and the standard containers, while exceptions fly.
#include <stdexcept>
#include <string>
#include <vector>

namespace shop {

struct Cart {
  std::vector<std::string> notes;

  __attribute__((noinline)) void add(int number) {
    notes.emplace_back(2000, 'x');
    if (number % 2 != 0)
      throw std::runtime_error(std::string(3000, 'y'));
  }
};

} // namespace shop

int main() {
  shop::Cart cart;
  for (int number = 0; number < 10000; number++) {
    try {
      cart.add(number);
    } catch (const std::runtime_error &) {
      cart.notes.pop_back();
    }
  }
  return cart.notes.size() == 5000 ? 0 : 1;
}
