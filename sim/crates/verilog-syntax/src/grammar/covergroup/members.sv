// What the class of every cover group has (IEEE 1800-2017 19.7 to 19.9). A name that ends in one `$` is what a user
// reaches without it. The functions that begin with `$cover_` exist only here.
typedef bit [63:0] bits$$;

class part$$;
  int group$$, number;
  struct {
    int weight = 1;
    int goal = 100;
    string comment;
    int at_least = 1;
    int auto_bin_max = 64;
    int cross_num_print_missing;
    bit detect_overlap;
  } option;
  struct {
    int weight = 1;
    int goal = 100;
    string comment;
  } type_option;

  function void pass_options();
    void'($cover_Options(group$$, number, option.weight, option.at_least, option.auto_bin_max, type_option.weight));
  endfunction

  function real get_inst_coverage(output int covered = dropped$$, output int total = dropped$$);
    pass_options();
    covered = int'($cover_Query(group$$, number, 1));
    total = int'($cover_Query(group$$, number, 2));
    return $cover_Query(group$$, number, 0);
  endfunction

  function real get_coverage(output int covered = dropped$$, output int total = dropped$$);
    return of_type$$(number, covered, total);
  endfunction

  function void start();
    void'($cover_Enable(group$$, number, 1));
  endfunction

  function void stop();
    void'($cover_Enable(group$$, number, 0));
  endfunction
endclass

static int dropped$$;
static self$$ instances$$[$];
int group$$;
part$$ items$$[$];

struct {
  string name;
  int weight = 1;
  int goal = 100;
  string comment;
  int at_least = 1;
  int auto_bin_max = 64;
  int cross_num_print_missing;
  bit detect_overlap;
  bit per_instance;
  bit get_inst_coverage;
} option$;

typedef struct {
  int weight = 1;
  int goal = 100;
  string comment;
  bit strobe;
  bit merge_instances;
  bit distribute_first;
} type_options$$;
static type_options$$ type_option$ = first_type_options$$();

function part$$ add_item$$();
  add_item$$ = new;
  add_item$$.group$$ = group$$;
  add_item$$.number = items$$.size();
  add_item$$.option.at_least = option$.at_least;
  add_item$$.option.auto_bin_max = option$.auto_bin_max;
  items$$.push_back(add_item$$);
endfunction

function void pass_options$$();
  void'($cover_Options(group$$, -1, option$.weight, option$.at_least, option$.auto_bin_max, type_option$.weight,
    option$.per_instance, type_option$.merge_instances, option$.name));
  foreach (items$$[at]) items$$[at].pass_options();
endfunction

static function real of_type$$(int item, output int covered, output int total);
  foreach (instances$$[at]) instances$$[at].pass_options$$();
  covered = int'($cover_QueryType($cover_type, item, 1));
  total = int'($cover_QueryType($cover_type, item, 2));
  return $cover_QueryType($cover_type, item, 0);
endfunction

static function real get_coverage$(output int covered = dropped$$, output int total = dropped$$);
  return of_type$$(-1, covered, total);
endfunction

function real get_inst_coverage$(output int covered = dropped$$, output int total = dropped$$);
  if (type_option$.merge_instances && !option$.get_inst_coverage) return of_type$$(-1, covered, total);
  pass_options$$();
  covered = int'($cover_Query(group$$, -1, 1));
  total = int'($cover_Query(group$$, -1, 2));
  return $cover_Query(group$$, -1, 0);
endfunction

function void set_inst_name$(string name);
  option$.name = name;
  pass_options$$();
endfunction

function void start$();
  void'($cover_Enable(group$$, -1, 1));
endfunction

function void stop$();
  void'($cover_Enable(group$$, -1, 0));
endfunction
