#pragma once

namespace toy {

/// The text of Schedule.mlir, which is used unless `-schedule` names another.
extern const char *const defaultSchedule;

/// The block of a product that stays in registers, and the columns of a panel.
struct Tiles {
  unsigned rows, columns, panelWidth;
};

/// `lanes` is the number of f64s in one of the processor's vector `registers`.
Tiles chooseTiles(unsigned lanes, unsigned registers);

} // namespace toy
