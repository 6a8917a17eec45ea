class item;
  rand int x;
endclass

module t;
  item a = new, b = new;
  int x, y;
  string state;
  int drawn[2];

  initial begin
    // An object's numbers depend on its seed alone.
    a.srandom(7);
    b.srandom(7);
    void'(a.randomize());
    repeat (3) x = $urandom;
    void'(b.randomize());
    // > 1
    $display(a.x == b.x);

    state = a.get_randstate();
    void'(a.randomize());
    x = a.x;
    a.set_randstate(state);
    void'(a.randomize());
    // > 1 0
    $display(a.x == x, " ", a.x == b.x);

    // A thread's do not depend on how many another thread draws.
    foreach (drawn[noise]) begin
      process::self().srandom(1);
      fork
        repeat (noise) x = $urandom;
        #1 drawn[noise] = $urandom;
      join
    end
    // > 1
    $display(drawn[0] == drawn[1]);

    // > 1 6 4
    $write("%0d ", std::randomize(x, y) with {x inside {[0 : 9]}; y inside {[0 : 9]}; x * y == 24; x - y == 2;});
    $display("%0d %0d", x, y);
  end
endmodule
