// RUN: toy-opt "%s" --toy-keep-reachable | FileCheck "%s" --check-prefix=MAIN --implicit-check-not=toy.func
// RUN: toy-opt "%s" --toy-keep-reachable=root=ping | FileCheck "%s" --check-prefix=PING --implicit-check-not=toy.func

// MAIN: toy.func @leaf
// PING: toy.func @leaf
toy.func @leaf() {
  toy.return
}

// MAIN: toy.func @main
toy.func @main() {
  toy.generic_call @middle() : () -> ()
  toy.return
}

// MAIN: toy.func @middle
toy.func @middle() {
  toy.generic_call @leaf() : () -> ()
  toy.return
}

// These two call each other, and main calls neither.
// PING: toy.func @ping
toy.func @ping() {
  toy.generic_call @pong() : () -> ()
  toy.return
}

// PING: toy.func @pong
toy.func @pong() {
  toy.generic_call @ping() : () -> ()
  toy.generic_call @leaf() : () -> ()
  toy.return
}
