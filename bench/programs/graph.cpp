// Input for the C++ compiler: ordinary code over the standard library's templates.
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <queue>
#include <string>
#include <unordered_map>
#include <vector>

template <typename Name, typename Cost> class Graph {
public:
  void connect(const Name &from, const Name &to, Cost cost) {
    edges[from].emplace_back(cost, to);
  }

  std::map<Name, Cost> distances(const Name &start) {
    std::map<Name, Cost> settled;
    std::priority_queue<Step, std::vector<Step>, std::greater<>> frontier;
    frontier.emplace(Cost{}, start);
    while (!frontier.empty()) {
      auto [cost, name] = frontier.top();
      frontier.pop();
      if (settled.emplace(name, cost).second)
        for (const auto &[more, next] : edges[name])
          frontier.emplace(cost + more, next);
    }
    return settled;
  }

private:
  using Step = std::pair<Cost, Name>;
  std::unordered_map<Name, std::vector<Step>> edges;
};

template class Graph<std::string, double>;
