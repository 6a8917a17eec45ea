// The standard fixes these sequences.
module t;
  integer seed = 7;
  initial begin
    repeat (3) $display("%0d %0d %0d", $random, $urandom, $urandom_range(3, 900));
    repeat (2) $display("%0d", $random(seed));
    $display("%0d", $urandom(seed));
    repeat (3) begin
      $write("%0d ", $dist_uniform(seed, -50, 50));
      $write("%0d ", $dist_normal(seed, 100, 30));
      $write("%0d ", $dist_exponential(seed, 40));
      $write("%0d ", $dist_poisson(seed, 9));
      $write("%0d ", $dist_chi_square(seed, 5));
      $write("%0d ", $dist_t(seed, 2));
      $display("%0d", $dist_erlang(seed, 3, 60));
    end
    $display("%0d", seed);
  end
endmodule

// > 303379748 2450863396 229
// > -1064739199 75814409 178
// > -2071669239 2260302605 700
// > -2146999808
// > 1181502348
// > 2908189018
// > 18 82 40 2 6 -1 77
// > -26 108 74 9 8 0 66
// > 28 96 43 11 7 -1 25
// > 1709988517
