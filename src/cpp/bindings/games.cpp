#include "bindings/games_support.hpp"
#include "games/candidates.hpp"

namespace stgs::games {
namespace {

using namespace bindings;

Array<std::int64_t> candidates_for(const Array<std::int64_t>& targets, std::uint32_t pool,
                                   std::uint32_t distractors, std::uint64_t seed,
                                   std::uint64_t step) {
  const std::span items(targets.data(), static_cast<std::size_t>(targets.size()));
  require(distractors < pool, "there must be fewer distractors than items");
  require(std::ranges::all_of(items, [&](auto item) { return item >= 0 && item < pool; }),
          "targets must lie in [0, pool)");
  Random random(seed, step);
  const auto drawn = draw_candidates(items, pool, distractors, random);
  return to_array(drawn).reshape({targets.size(), py::ssize_t{distractors} + 1});
}

Floats outer_products(const Floats& left, const Floats& right) {
  const std::size_t count = extent(left, 0), rows = extent(left, 1),
                    columns = layer_width(right, 1);
  const float* lefts = shaped(left, {count, rows}, "left");
  const float* rights = shaped(right, {count, columns}, "right");
  std::vector<const float*> left_rows(count), right_rows(count);
  for (std::size_t i = 0; i < count; ++i) {
    left_rows[i] = lefts + i * rows;
    right_rows[i] = rights + i * columns;
  }
  Floats sum = empty({rows, columns});
  const auto kernel = STGS_DISPATCH(sum_outer_products);
  kernel({sum.mutable_data(), rows, columns}, left_rows.data(), right_rows.data(), count);
  return sum;
}

// `moments` is the means, then the squares.
void update(Floats parameters, const Floats& gradients, Floats moments, float size, float mean_rate,
            float square_rate, float epsilon) {
  const py::ssize_t count = parameters.size();
  require(gradients.size() == count && moments.size() == 2 * count, "Adam's arrays differ in size");
  const auto kernel = STGS_DISPATCH(adam_update);
  kernel({size, mean_rate, square_rate, epsilon}, parameters.mutable_data(), gradients.data(),
         moments.mutable_data(), moments.mutable_data() + count, count);
}

}  // namespace
}  // namespace stgs::games

namespace stgs::bindings {

void bind_games(py::module_ module) {
  module.def("draw_candidates", &games::candidates_for);
  module.def("sum_outer_products", &games::outer_products);
  // A converted copy would take the update in place of the caller's array.
  module.def("adam_update", &games::update, py::arg().noconvert(), py::arg(), py::arg().noconvert(),
             py::arg(), py::arg(), py::arg(), py::arg());
  bind_game_encoders(module);
  bind_game_agents(module);
}

}  // namespace stgs::bindings
