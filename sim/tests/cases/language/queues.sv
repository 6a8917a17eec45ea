// Queues and dynamic arrays.
module t;
  int q [$] = {2, 3}, bounded [$:1], d [], fixed [3:1];
  initial begin
    q.push_front(1);
    q.push_back(4);
    q.insert(2, 9);
    q.delete(0);
    $display("%0d %0d %0d %0d", q.size(), q[0], q[$], q[$-2]);
    q = {q[1:$], 7, q[0]};
    $display("%0d", q.pop_front());
    $display("%0d", q.pop_back());
    d = q;
    d = new[4](d);
    $display("%0d %0d %0d", $size(d), d[2], d[3]);
    fixed = q;
    $display("%0d %0d", fixed[3], fixed[1]);
    repeat (3) bounded.push_back(5);
    bounded[2] = 6;
    q = {};
    d.delete();
    $display("%0d %0d %0d", bounded.size(), q.size(), d.size());
  end
endmodule

// > 4 2 4 9
// > 9
// > 2
// > 4 7 0
// > 3 7
// > 2 0 0
