// Queues and maps stay quick at either end, and maps keep their keys in order.
module t;
  int queue[$], by_key[int], sum = 0, key;
  initial begin
    for (int i = 0; i < 5000; i++) begin
      queue.push_front(i);
      by_key[(i * 7919) % 5003 - 2500] = i;
    end
    while (queue.size() > 2) sum += queue.pop_front();
    queue.insert(1, 7);
    $display("%0d %p %0d", sum, queue, by_key.size());
    if (by_key.first(key)) $write("%0d ", key);
    by_key.delete(key + 1);
    if (by_key.next(key)) $write("%0d ", key);
    if (by_key.last(key)) $write("%0d ", key);
    if (by_key.prev(key)) $display("%0d", key);
  end
endmodule

// > 12497499 '{1, 7, 0} 5000
// > -2500 -2498 2502 2501
