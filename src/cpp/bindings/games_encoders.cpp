#include <limits>

#include "bindings/games_support.hpp"
#include "games/convolution.hpp"
#include "games/patches.hpp"

namespace stgs::games {
namespace {

using namespace bindings;
using std::size_t;
using Words = Array<std::int32_t>;

BatchNorm as_norm(const Floats& rows, const Floats& counts, const Floats& scale,
                  const Floats& shift, float epsilon, float slope) {
  const Matrix<const float> inputs = as_matrix(rows);
  return {inputs,
          shaped(counts, {inputs.rows}, "counts"),
          shaped(scale, {inputs.columns}, "scale"),
          shaped(shift, {inputs.columns}, "shift"),
          epsilon,
          slope};
}

py::tuple normalise(const Floats& rows, const Floats& counts, const Floats& scale,
                    const Floats& shift, float epsilon, float slope, float momentum,
                    Floats running_mean, Floats running_variance) {
  const BatchNorm norm = as_norm(rows, counts, scale, shift, epsilon, slope);
  const auto [_, count, width] = norm.inputs;
  Floats mean = empty({width}), variance = empty({width}), outputs = empty({count, width});
  shaped(running_mean, {width}, "running_mean");
  shaped(running_variance, {width}, "running_variance");
  const RunningStatistics running{running_mean.mutable_data(), running_variance.mutable_data(),
                                  momentum};
  const auto forward = STGS_DISPATCH(batch_norm_forward);
  forward(norm, running, mean.mutable_data(), variance.mutable_data(), outputs.mutable_data());
  return py::make_tuple(mean, variance, outputs);
}

py::tuple normalise_backward(const Floats& rows, const Floats& counts, const Floats& scale,
                             const Floats& shift, const Floats& outputs, const Floats& d_outputs,
                             const Floats& mean, const Floats& variance, float epsilon,
                             float slope) {
  const BatchNorm norm = as_norm(rows, counts, scale, shift, epsilon, slope);
  const auto [_, count, width] = norm.inputs;
  Floats d_rows = empty({count, width}), d_scale = empty({width}), d_shift = empty({width});
  const auto backward = STGS_DISPATCH(batch_norm_backward);
  backward(norm, shaped(mean, {width}, "mean"), shaped(variance, {width}, "variance"),
           shaped(outputs, {count, width}, "outputs"),
           shaped(d_outputs, {count, width}, "d_outputs"), d_rows.mutable_data(),
           d_scale.mutable_data(), d_shift.mutable_data());
  return py::make_tuple(d_rows, d_scale, d_shift);
}

py::tuple patches_of(const Words& words, const Floats& counts, std::int32_t padding) {
  require(words.ndim() == 4 && words.size() <= std::numeric_limits<std::int32_t>::max() &&
              std::min({words.shape(1), words.shape(2), words.shape(3)}) > 0,
          "images must have four dimensions, and between 1 and 2^31 values");
  const size_t count = extent(words, 0), height = extent(words, 1), width = extent(words, 2);
  const size_t channels = extent(words, 3);
  require(count > 0, "there must be an image");
  const Images images{words.data(), shaped(counts, {count}, "counts"), count, height, width,
                      channels};
  const Patches found = without_gil([&] { return find_patches(images, padding); });
  return py::make_tuple(
      to_array(found.numbers).reshape({count, (height + 1) / 2, (width + 1) / 2, size_t{1}}),
      to_array(found.words).reshape({found.counts.size(), kTaps * channels}),
      to_array(found.counts));
}

Convolution as_convolution(const Floats& rows, const Words& patches, size_t output_width) {
  const Matrix<const float> inputs = as_matrix(rows);
  const size_t count = extent(patches, 0);
  const std::int32_t* taps = shaped(patches, {count, kTaps}, "patches");
  const auto beyond = [&](std::int32_t row) { return row >= rows.shape(0); };
  require(std::none_of(taps, taps + patches.size(), beyond), "a patch names a missing row");
  return {inputs, taps, count, output_width};
}

Floats convolution_forward(const Floats& rows, const Words& patches, const Floats& weights) {
  const Convolution layer = as_convolution(rows, patches, layer_width(weights, 2));
  const float* taps = shaped(weights, {kTaps, layer.inputs.columns, layer.output_width}, "weights");
  Floats outputs = empty({layer.patch_count, layer.output_width});
  convolve(layer, taps, outputs.mutable_data());
  return outputs;
}

py::tuple convolution_backward(const Floats& rows, const Words& patches, const Floats& weights,
                               const Floats& d_outputs) {
  const Convolution layer = as_convolution(rows, patches, layer_width(weights, 1));
  const size_t in = layer.inputs.columns, out = layer.output_width;
  Floats d_rows = empty({layer.inputs.rows, in}), d_weights = empty({kTaps, out, in});
  convolve_backward(layer, shaped(weights, {kTaps, out, in}, "weights"),
                    shaped(d_outputs, {layer.patch_count, out}, "d_outputs"), d_rows.mutable_data(),
                    d_weights.mutable_data());
  return py::make_tuple(d_rows, d_weights);
}

}  // namespace
}  // namespace stgs::games

void stgs::bindings::bind_game_encoders(py::module_& module) {
  module.def("batch_norm", &games::normalise, py::arg(), py::arg(), py::arg(), py::arg(), py::arg(),
             py::arg(), py::arg(), py::arg().noconvert(), py::arg().noconvert());
  module.def("batch_norm_backward", &games::normalise_backward);
  module.def("find_patches", &games::patches_of, py::arg("words"), py::arg("counts"),
             py::arg("padding"));
  module.def("convolve", &games::convolution_forward);
  module.def("convolve_backward", &games::convolution_backward);
}
